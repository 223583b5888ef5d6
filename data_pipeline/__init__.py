"""Text in, arrays out. Nothing here imports JAX or `semtag_jax`."""
