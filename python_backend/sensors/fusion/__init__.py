"""From what a body tracker reports to one steady patient."""
