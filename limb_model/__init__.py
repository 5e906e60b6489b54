"""Retrains the shipped limb model: python -m limb_model FOLDER"""
