"""Where do clinicians treat alike patients differently?"""
