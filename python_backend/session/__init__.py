"""One visit: the step, the loop and the script. Only this package joins the others."""
