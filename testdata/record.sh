#!/bin/sh
# Makes the recordings under testdata/ again. Run it from the root of the checkout, with port 8080 free.
# Ids, times and the interleaving of the clients differ each time, and so may the counts in the docs.
set -eu
faults=crash,unavailable,days-as-text,gone,plain-text,delete-ignored
go run ./cmd/demo-api record --faults $faults --requests 200 >testdata/demo/traffic.har
for strategy in stateful stateless; do
	for repetition in 1 2 3; do
		folder=testdata/study/toolshed/$strategy/$repetition
		mkdir -p $folder
		go run ./cmd/demo-api record --faults $faults,stack-trace,patch-drops,put-merges,empty-415 \
			--strategy $strategy --seed $repetition --requests 150 --gzip >$folder/traffic.har.gz
	done
done
