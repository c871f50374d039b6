"""The official LivingNER scores, and error analysis."""
