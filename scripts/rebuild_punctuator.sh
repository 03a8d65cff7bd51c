#!/usr/bin/env bash
# Usage: scripts/rebuild_punctuator.sh DATA WORK
# Needs num2words. Run it again to resume.
set -euo pipefail
data=$1 work=$2 scripts=$(dirname "$0")

[ -d "$work/text" ] || python "$scripts/prepare_punctuation_text.py" "$data" "$work/text"
[ -f "$work/tagger/config.json" ] || warraq train punctuator "$work/text/train" --output "$work/tagger" \
    --validation "$work/text/validation" --set eval_strategy=no --set max_minutes=90 --set logging_steps=50 \
    --set 'language_weights={"en": 4, "ar": 3}' --set calibration_words=0 \
    --set language_model_revision=e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
calibrate=(warraq calibrate "$work/text/validation" --output "$work/calibrated" --overwrite)
"${calibrate[@]}" --model "$work/tagger" --lookahead 8
"${calibrate[@]}" --model "$work/calibrated" --lookahead 2 --max-words 12000
python "$scripts/bundle.py" punctuator "$work/calibrated"
