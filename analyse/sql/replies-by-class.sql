SELECT status_class, attempts FROM "replies-by-class"
