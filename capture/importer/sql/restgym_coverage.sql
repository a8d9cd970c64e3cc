SELECT CAST(sample_time AS TEXT), branch_coverage, line_coverage, method_coverage
FROM code_coverage
ORDER BY id
