"""The one place where small counts are handled, between a study's summaries and its report."""
