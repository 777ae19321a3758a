"""The changes that `--fix` keeps only when ONNX Runtime shows that the results are the same."""
