"""A synchronous grammar that is induced from the pairs (Shaw et al. 2021; Qiu et al. 2022)."""
