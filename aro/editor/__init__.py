"""What an editor needs: highlighting, and a language server."""
