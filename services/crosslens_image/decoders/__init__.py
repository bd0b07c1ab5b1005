"""Pictures are decoded in small processes, so that a file that crashes or hangs its decoder harms nothing else."""
