"""Can each gate go red?"""
