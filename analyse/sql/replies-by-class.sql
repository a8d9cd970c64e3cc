-- views: replies-by-class
SELECT status_class, attempts FROM "replies-by-class"
