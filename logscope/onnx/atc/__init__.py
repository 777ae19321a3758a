"""`logscope check -- atc ...`: a whole command, against itself, the chip and the model."""
