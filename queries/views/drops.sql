-- A statement that drops each table and view of a workspace.
SELECT format('DROP {} "{}";', if(table_type = 'VIEW', 'VIEW', 'TABLE'), table_name)
FROM information_schema.tables
WHERE table_catalog = current_database()
