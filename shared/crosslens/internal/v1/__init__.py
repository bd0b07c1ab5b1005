"""The inner services' messages and stubs, generated from `protos/`."""
