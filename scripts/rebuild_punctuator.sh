#!/usr/bin/env bash
# Usage: scripts/rebuild_punctuator.sh DATA WORK
# Needs git. Run it again to resume.
set -euo pipefail
data=$1 work=$2 scripts=$(dirname "$0")

if [ ! -f "$work/english/train.txt" ]; then
    python "$scripts/fetch_sources.py" "$work/clones" "$work/extra" english_text
    python "$scripts/prepare_english_text.py" "$data" "$work/extra" "$work/english"
fi
[ -f "$work/tagger/config.json" ] || warraq train punctuator "$work/english/train.txt" --output "$work/tagger" \
    --validation "$work/english/validation.txt" --language en --set eval_strategy=no \
    --set language_model_layers=18 --set lora_layers=14 --set learning_rate=0.0007 \
    --set language_model_revision=93efa2f097d58c2a74874c7e644dbc9b0cee75a2
python "$scripts/bundle.py" punctuator "$work/tagger"
