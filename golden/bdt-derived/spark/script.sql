-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id_c`,
  `Donor__c` as `Donor_c`,
  `Amount__c` as `Amount_c`,
  `Status__c` as `Status_c`,
  `Day__c` as `Day_c`,
  `Tags__c` as `Tags_c`
from `Gift__dll`;

create or replace temporary view `Cast` as
select
  *,
  cast(`Amount_c` as decimal(22, 0)) as `Whole`
from `Gifts`;

create or replace temporary view `Sized` as
select
  *,
  case when `Amount_c` is null then 'none' when `Amount_c` >= 0 and `Amount_c` < 20 then 'small' when `Amount_c` >= 20 then 'large' else 'other' end as `Size`
from `Cast`;

create or replace temporary view `Grains` as
select
  *,
  year(`Day_c`) as `Year`
from `Sized`;

create or replace temporary view `Grains_2` as
select
  *,
  cast(case when (month(`Day_c`) + 2) / 3 < 0 then ceil((month(`Day_c`) + 2) / 3) else floor((month(`Day_c`) + 2) / 3) end as decimal(22, 0)) as `Quarter`
from `Grains`;

create or replace temporary view `Grains_3` as
select
  *,
  month(`Day_c`) as `Month`
from `Grains_2`;

create or replace temporary view `Grains_4` as
select
  *,
  datediff(`Day_c`, to_date('1970-01-01')) as `Day_Epoch`
from `Grains_3`;

create or replace temporary view `Defaulted` as
select
  *,
  cast(coalesce(`Amount_c` * 2, 0) as decimal(24, 2)) as `Doubled`
from `Grains_4`;

create or replace temporary view `Change` as
select
  *,
  cast(`Amount_c` - coalesce(lag(`Amount_c` * 1.1) over ordered, 0) as decimal(24, 2)) as `Change`
from `Defaulted`
window ordered as (partition by `Donor_c` order by `Id_c` asc);

create or replace temporary view `Result__dll` as
select
  `Id_c` as `Id__c`,
  `Whole` as `Whole__c`,
  `Size` as `Size__c`,
  `Year` as `Year__c`,
  `Quarter` as `Quarter__c`,
  `Month` as `Month__c`,
  `Day_Epoch` as `Day_Epoch__c`,
  `Doubled` as `Doubled__c`,
  `Change` as `Change__c`
from `Change`;
