"""The file names that mark pictures. What a file holds is told from its bytes."""

PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".pjpeg", ".mpo"}
    | {".png", ".apng", ".webp", ".gif", ".tif", ".tiff", ".bmp", ".psd"}
    | {".heic", ".heif", ".hif", ".avif", ".avifs"}
    | {".jp2", ".j2k", ".jpf", ".jpx"}
    | {".pnm", ".pbm", ".pgm", ".ppm"}
)
RAW_SUFFIXES = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc", ".mef", ".mos"}
    | {".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw"}
)
