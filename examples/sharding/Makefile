# Merges a folder of recordings as separate jobs, which `make -j` or a batch system runs at once:
#
#   make -j4 RECORDINGS=recordings SHARDS=4
#
# Each job reads every recording but keeps only its share of the functions, and so needs little
# of the memory. The result is, byte for byte, that of one merge of the whole folder.
RECORDINGS ?= recordings
SHARDS ?= 4
SPROF_MERGE ?= sprof-merge

shards := $(foreach i,$(shell seq $(SHARDS)),shard-$(i)-of-$(SHARDS).prof)

app.prof: $(shards)
	$(SPROF_MERGE) $^ -o $@

shard-%-of-$(SHARDS).prof: $(shell find $(RECORDINGS))
	$(SPROF_MERGE) $(RECORDINGS) --shard $*/$(SHARDS) -j 1 -o $@
