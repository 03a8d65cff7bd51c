#!/usr/bin/env bash
# Usage: scripts/rebuild_diacritizer.sh DATA WORK
# Makes the default and the large diacritizer. Needs espeak-ng and git. Run it again to resume.
set -euo pipefail
data=$1 work=$2 scripts=$(dirname "$0")

train() {
    local output=$work/$1
    shift
    [ -f "$output/config.json" ] || warraq train diacritizer "$@" --output "$output" --set eval_strategy=no
}

if [ ! -d "$work/arabic-sample" ]; then
    python "$scripts/fetch_sources.py" "$work/clones" "$work/extra" arabic_text
    python "$scripts/prepare_arabic_text.py" "$data" "$work/extra" "$work/arabic-text"
    python "$scripts/debias_arabic_text.py" "$work/arabic-text" "$work/arabic-debiased"
    python "$scripts/mix_arabic_text.py" "$work/arabic-debiased" "$work/arabic-sample"
fi
text=$work/arabic-debiased sample=$work/arabic-sample

train reader "$text" --set per_device_train_batch_size=64
train large "$sample" "$sample"/model-* --base "$work/reader" --preset large --epochs 1 \
    --set text_config.context_revision=e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
python "$scripts/label_arabic_text.py" "$data" "$work/extra" "$work/large" "$work/arabic-labelled" 8
train student "$text"/{classical,model,modern,tashkeela}-* "$work"/arabic-labelled{,} --base "$work/reader" \
    --preset compact --set per_device_train_batch_size=64 --set learning_rate=0.0025 --set text_config.dropout=0.05 \
    --set seed=1

if [ ! -f "$work/arabic-speech/reading/metadata.csv" ] && [ ! -f "$work/listener/config.json" ]; then
    python "$scripts/fetch_sources.py" "$work/clones" "$work/extra" speech
    python "$scripts/prepare_arabic_speech.py" "$work/arabic-text" "$work/extra" "$work/arabic-speech"
fi
train listener "$data/arabic-recitation/train" "$work"/arabic-speech/{synthetic,commands,reading,reading,reading} \
    --preset lattice --base "$work/reader" --set speech_revision=e37978b90ca9030d5170a5c07aadb050351a65bb

python "$scripts/bundle.py" diacritizer "$work/student" "$work/listener"
python "$scripts/bundle.py" large-diacritizer "$work/large" "$work/listener"
