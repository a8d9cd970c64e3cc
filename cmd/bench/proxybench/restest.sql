-- RESTest's layout: a JSON document for each exchange, beside the columns that it is looked up by.
create table interaction (
  id text primary key, test_case text, operation text, method text, url text, status_code integer,
  outcome text, sent_at text, sent_at_nanos integer, elapsed_nanos integer, document text
);
create index interaction_by_operation on interaction (operation);
create index interaction_by_status on interaction (status_code);
create index interaction_by_outcome on interaction (outcome);
create index interaction_in_order on interaction (sent_at_nanos);
