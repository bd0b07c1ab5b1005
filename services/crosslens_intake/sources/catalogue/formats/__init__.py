"""One file per format. Each yields raw rows, and leaves their meaning to the reader."""
