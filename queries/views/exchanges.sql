SELECT stored.* EXCLUDE (run_number), facts.* EXCLUDE (run_number, run, seq)
FROM stored JOIN facts USING (run_number, seq)
