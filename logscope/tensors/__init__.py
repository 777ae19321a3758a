"""The one vocabulary of tensors, dtypes and formats that opmatch, onnx and singleop share."""
