"""Ways to make new training pairs from the real ones. `mixing` adds them to a run.

geca            swaps fragments that were seen in the same surroundings (Andreas 2020)
recombination   samples from a grammar of the pairs (Jia and Liang 2016)
substitution    swaps phrases together with their subtrees, as the tags align them
"""
