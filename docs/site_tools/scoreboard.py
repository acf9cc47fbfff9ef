def summary(): return ""
def details(): return ""
