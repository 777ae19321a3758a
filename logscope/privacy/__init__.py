"""Keep secrets, and on request people and machines, out of what logscope writes."""
