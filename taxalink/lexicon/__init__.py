"""What a written name may mean: misspelt, abbreviated, clipped, a list, a serotype, "spp".

The labeling functions, the linker and `kb search` all use this package.
"""
