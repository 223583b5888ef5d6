"""Speed measurements. Run each from the top of the checkout, on a quiet machine."""
