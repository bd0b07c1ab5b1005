"""Any CLIP or SigLIP model, run by `transformers` on PyTorch."""
