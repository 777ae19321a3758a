"""Check and write what a conversion starts from: single-op descriptions and ONNX models."""
