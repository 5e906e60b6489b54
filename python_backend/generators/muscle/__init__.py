"""A phantom hand moved by the patient's own muscles, seen by ultrasound or EMG."""
