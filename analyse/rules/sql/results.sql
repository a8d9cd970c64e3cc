-- The rows of every rule's query. A rule may leave out any column but seq.
CREATE OR REPLACE TABLE rule_results (
    id VARCHAR, seq BIGINT, summary VARCHAR, evidence BIGINT[], reason VARCHAR, cause VARCHAR, per_operation BOOLEAN
);
