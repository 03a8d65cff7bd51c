import typer,json
from pathlib import Path
app=typer.Typer()
@app.command()
def diacritizer(data:list[Path],output:Path=typer.Option(),preset:str="compact",set:list[str]=typer.Option([])):
    from warraq.diacritization.arguments import PRESETS,DiacritizationTrainingArguments as A
    from warraq.diacritization.trainer import DiacritizationTrainer
    from warraq.training.trainer import last_whole_checkpoint
    from warraq.corpora.text import read_text_rows
    import warraq,transformers
    p=PRESETS[preset];transformers.set_seed(42)
    a=A(output_dir=str(output/"checkpoints"),**p.arguments|{k:json.loads(v) for k,v in (s.split("=") for s in set)})
    if preset=="lattice":
        from warraq.corpora.speech import read_speech_corpus
        st=warraq.CattWhisperForDiacritization.from_pretrained("/work/x/o1")
        t=DiacritizationTrainer(warraq.CattWhisperForDiacritization.create(warraq.CattWhisperConfig(**st.config.to_dict()|p.config),st),a,train_dataset=read_speech_corpus(data))
        print(len(t.train_dataset),sum(t.train_dataset.lengths)/50/3600,flush=True)
        t.train(last_whole_checkpoint(a.output_dir));t.save_model(str(output));return
    t=DiacritizationTrainer(warraq.CattWhisperForDiacritization.create(warraq.CattWhisperConfig(**p.config)),a,train_dataset=read_text_rows(data))
    print(len(t.train_dataset),len(t.train_dataset.ids),t.model.num_parameters(),flush=True)
    t.train(last_whole_checkpoint(a.output_dir));t.save_model(str(output))
@app.command()
def punctuator(data:list[Path],output:Path=typer.Option(),set:list[str]=typer.Option([])):
    from warraq.punctuation.trainer import PunctuationTrainer,PunctuationTrainingArguments as A,PunctuationTagger
    from warraq.training.trainer import last_whole_checkpoint
    from warraq.corpora.text import read_text_rows
    import warraq,transformers
    transformers.set_seed(42)
    a=A(output_dir=str(output/"checkpoints"),**{k:json.loads(v) for k,v in (s.split("=") for s in set)})
    t=PunctuationTrainer(PunctuationTagger.create(warraq.PunctuationTaggerConfig(language_model_layers=14)),a,train_dataset=read_text_rows(data))
    print(len(t.train_dataset),t.model.num_parameters(True),flush=True)
    t.train(last_whole_checkpoint(a.output_dir));t.save_model(str(output))
