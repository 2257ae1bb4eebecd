"""The TFLite delegate, inside stock interpreters."""
