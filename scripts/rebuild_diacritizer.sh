#!/usr/bin/env bash
# Usage: scripts/rebuild_diacritizer.sh DATA WORK
# Needs espeak-ng and git. Run it again to resume.
set -euo pipefail
data=$1 work=$2 scripts=$(dirname "$0")

if [ ! -f "$work/arabic-speech/reading/metadata.csv" ]; then
    python "$scripts/fetch_sources.py" "$work/clones" "$work/extra" arabic_text speech
    python "$scripts/prepare_arabic_text.py" "$data" "$work/extra" "$work/arabic-text"
    python "$scripts/debias_arabic_text.py" "$work/arabic-text" "$work/arabic-debiased"
    python "$scripts/prepare_arabic_speech.py" "$work/arabic-text" "$work/extra" "$work/arabic-speech"
fi
[ -f "$work/reader/config.json" ] || warraq train diacritizer "$work/arabic-text" --output "$work/reader" \
    --epochs 2 --set learning_rate=0.004 --set warmup_steps=300 --set text_config.dropout=0.05 --set eval_strategy=no
[ -f "$work/debiased/config.json" ] || warraq train diacritizer "$work/arabic-debiased" --output "$work/debiased" \
    --preset compact --base "$work/reader" --set max_steps=6000 --set learning_rate=0.0006 --set warmup_steps=100 \
    --set seed=1 --set eval_strategy=no
[ -f "$work/listener/config.json" ] || warraq train diacritizer "$data/arabic-recitation/train" \
    "$work"/arabic-speech/{synthetic,commands,reading,reading,reading} --output "$work/listener" \
    --preset lattice --base "$work/debiased" --set eval_strategy=no \
    --set speech_revision=e37978b90ca9030d5170a5c07aadb050351a65bb
python "$scripts/bundle.py" diacritizer "$work/listener"
