"""The transformer tagger: trained with torch, run with ONNX Runtime."""
