from taxalink import word_list

carers = word_list("HUMAN", ["cuidadora"])
