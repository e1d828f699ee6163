"""Old OpenAI Evals to cases."""
