model: base
prompts: prompts.txt
column: null
pairs: []
seed: 42
tensorboard: false
ppo:
  episodes: 8
  batch_size: 8
  samples_per_prompt: 4
  compare_samples: true
  epochs: 1
  minibatches: 2
  micro_batch_size: 16
  lora_rank: 1
  optimizer: adam
  learning_rate: 0.0005
  value_learning_rate: 0.001
  value_width: 4
  gamma: 1.0
  gae_lambda: 1.0
  clip: 0.2
  value_weight: 0.5
  entropy_weight: 0.0
  kl_weight: 0.03
  max_grad_norm: 1.0
decoding:
  plan: true
  top_k: 40
  temperature: 1.0
  max_new_tokens: 160
  bonus: 0.0
  detector: null
  repeat: allow
  repeat_penalty: 0.5
reward:
  pun: 0.25
  similarity: 0.0
  length: 0.1
  quality: 0.0
  custom: []
  detector: null
  encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  judge: null
validation:
  every: 1024
  sentences: 256
