"""Scripts that make the weights which aro ships."""
