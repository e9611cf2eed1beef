"""Exporting a bundle as one ONNX file with standard operators. Nothing here imports torch."""
