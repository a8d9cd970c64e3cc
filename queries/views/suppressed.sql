FROM charged WHERE reason IS NOT NULL
