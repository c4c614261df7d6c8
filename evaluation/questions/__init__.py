"""What raters are asked."""
