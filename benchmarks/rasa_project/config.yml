recipe: default.v1
assistant_id: flights
language: uk

# Rasa's suggested pipeline, without the parts that this corpus has no data for.
pipeline:
  - name: WhitespaceTokenizer
    # Cuts «краків-рим» in two, as Leleka does, so that both can be spans.
    token_pattern: "\\d+(?:[.:/]\\d+)*|[^\\W\\d_]+(?:['’ʼ][^\\W\\d_]+)*|[€$₴]"
  - name: LexicalSyntacticFeaturizer
  - name: CountVectorsFeaturizer
  - name: CountVectorsFeaturizer
    analyzer: char_wb
    min_ngram: 1
    max_ngram: 4
  - name: DIETClassifier
    epochs: EPOCHS
    batch_size: 32  # The default, 64 to 256, would leave a short run with few steps.
    BILOU_flag: false  # A quarter of the tags, so the CRF trains and reads faster.
    constrain_similarities: true
    random_seed: 1

# A form needs only rules. TED would add a second network to every turn.
policies:
  - name: RulePolicy
