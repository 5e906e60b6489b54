"""What the parts pass each other: samples, frames, commands, clocks and errors."""
