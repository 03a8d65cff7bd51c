import typer
from warraq_cli import train
app=typer.Typer(pretty_exceptions_enable=False)
app.add_typer(train.app,name="train")
def main():
    import logging;logging.basicConfig();logging.getLogger("warraq").setLevel("INFO")
    app()
