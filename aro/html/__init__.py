"""Reading HTML. Import the module that you need: each loads its own libraries."""
