SELECT * EXCLUDE (reason) FROM charged WHERE reason IS NULL
