"""A draft for a page of which the user gave no examples."""
