typedef int bergy_cli_placeholder;
