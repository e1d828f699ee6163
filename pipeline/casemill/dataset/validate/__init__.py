"""Every source of cases to checked candidates, holds and rejects."""
