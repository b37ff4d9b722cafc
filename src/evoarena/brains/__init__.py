"""Networks: their shape, their compiled forward pass, and the file that holds a trained one."""
